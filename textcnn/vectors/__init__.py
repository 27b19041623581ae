"""Word vectors from files, from hub models and from word2vec."""
