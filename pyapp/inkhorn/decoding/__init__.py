"""Options, logit filters, search strategies and the loop."""
