"""Whether memory is flat: under 5% of growth after the first requests."""

from bench.figures import Figure

SAMPLE_EVERY = 5


class Growth:
    """Follows the resident size as well as the peak, because a high peak at loading would hide a leak."""

    def __init__(self, tab, settled_after):
        self._tab = tab
        self._settled_after = settled_after
        self._requests = 0
        self._peak = self._resident = self._latest = 0.0
        self._settled = None

    async def count_request(self):
        self._requests += 1
        if self._requests % SAMPLE_EVERY == 0:
            self._peak = await self._tab.peak_mb()
            self._latest = await self._tab.resident_mb()
            self._resident = max(self._resident, self._latest)
        if self._requests == self._settled_after:
            self._settled = self._peak, self._resident, self._latest

    def figure(self, label):
        peak, resident, latest = self._settled
        percent = 100 * (max(self._peak / peak, self._resident / resident, self._latest / latest) - 1)
        note = (
            f"after request {self._settled_after}, the peak went from {peak:.0f} to {self._peak:.0f} MB, "
            f"and the most resident between requests from {resident:.0f} to {self._resident:.0f} MB. "
            f"Resident then: {latest:.0f} MB; at the end: {self._latest:.0f} MB."
        )
        return Figure(label, "%", [percent], judged="value", target=5, note=note)
