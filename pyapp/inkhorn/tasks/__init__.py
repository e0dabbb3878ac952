"""What people use a model for: translate, summarize, chat."""
