"""Finding spans: tokens in sentences, what describes a word, and the CRF that marks them."""
