"""The index of cases: signatures, BM25 and FAISS in one immutable folder."""
