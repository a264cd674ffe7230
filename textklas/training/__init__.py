"""From labelled texts to a model and its scores: splitting, tuning, calibrating and comparing."""
