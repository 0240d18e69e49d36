"""PCA and LDA, their kernel forms, and nonlinear PCA."""
