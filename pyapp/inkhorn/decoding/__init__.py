"""Options, logits processors, search strategies and the loop."""
