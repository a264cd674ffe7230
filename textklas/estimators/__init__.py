"""scikit-learn estimators. Nothing else in the package imports them."""
