"""Operations on the trees of a treebank."""
