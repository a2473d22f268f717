"""Finding the case: encoders, FAISS, BM25, ranking and evaluation."""
