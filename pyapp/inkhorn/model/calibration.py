"""How a translation model behaves when all is well. The defaults were measured on t5-small."""

from dataclasses import dataclass, field

T5_SMALL_ORIGIN = "7d67d75ef5852326cc9607ce7cae948226a018e1dcddbaeac94a514c42fe5ee2"


@dataclass(frozen=True)
class Calibration:
    # Models are trained on sentences. On much longer ones they start to leave things out.
    longest_sentence: int = 120  # tokens
    # The `sureness` below which a sentence is marked as unsure, and that for particular targets.
    unsure_below: float = -0.41
    unsure_below_in: dict[str, float] = field(default_factory=lambda: {"fr": -0.33})
    # How much surer the model must be where the source has an expression, or a word got an unlikely sense.
    expression_margin: float = 0.15
    sense_margin: float = 0.22
    # The mean log-probability below which a sentence is tried again. A few words, or a sentence that is still
    # being typed, leave it unsure without its being wrong, so those get an allowance.
    least_confidence: float = -0.78
    few_words_allowance: float = 0.7  # divided by the number of words and one
    unended_allowance: float = 0.35
    retry_margin: float = 0.2  # a second attempt must be this much surer
    fatal_margin: float = 0.15  # this much further below, the source is kept
    # How much log-probability a required word may cost its sentence. Synonyms cost less, other words more.
    most_forcing_loss: float = 6.0
    # The least and the most that a translation's length may be, as a multiple of its source's.
    usual_length: tuple[float, ...] = (0.68, 1.75)
    possible_length: tuple[float, ...] = (0.45, 2.3)
    copies_stand_ins: bool = True

    def sure_confidence(self, language: str) -> float:
        return self.unsure_below_in.get(language, self.unsure_below)


# Its confidence is lower throughout, also where it is right.
_FLAN_T5 = Calibration(unsure_below=-0.49, unsure_below_in={})
# Not measured. Marian trains with a label smoothing of 0.1, which takes about 0.1 off every token's figure.
_OPUS_MT = Calibration(unsure_below=-0.54, unsure_below_in={}, least_confidence=-0.9)


def usual_calibration(family: str, name: str) -> Calibration:
    """For a model that has had no self-test, such as another tool's export."""
    return _OPUS_MT if family == "marian" else _FLAN_T5 if "flan" in name.lower() else Calibration()


@dataclass(frozen=True)
class Trial:
    """What a conversion found when the model translated a few sentences in one direction."""

    source: str
    target: str
    copies_stand_ins: bool
    knows_its_doubt: bool  # whether its confidence tells sense from nonsense
    # As in `Calibration`. None where those of a larger measurement apply.
    unsure_below: float | None = None
    least_confidence: float | None = None


@dataclass(frozen=True)
class SelfTest:
    trials: tuple[Trial, ...]
    aligns_words: bool
