"""What the SVM and logistic regression share: an encoded matrix, its tuning and its fitted form."""
