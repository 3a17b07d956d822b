"""Aircraft from the files of AVL, Drela and Youngren's vortex lattice program (avl_doc.txt, version 3.3)."""
