"""Wang & Lu's model ("Combining Spans into Entities", EMNLP 2019), and what `fast` adds to it.

To read it beside the paper, take `extractor.py` (section 3.1), `merger.py` (3.2) and `model.py` (3.3).
The first two know of no addition, and the third only leaves places for them. Each addition is a file in
`additions/`, and `composition.py` puts in those that the settings ask for.

Shapes: a batch has N tokens end to end, K labels, S segments and C candidates, and c is the longest
segment. A table [N, c, K] has a cell for the segment of each first token, length and label.
"""
