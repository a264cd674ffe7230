"""From texts to tokens: repair, cleaning, splitting, slang, negation, stopwords and stems."""
