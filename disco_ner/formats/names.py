"""The formats' names, for help texts, which should not wait for every reader to be imported."""

READ = (
    "jsonl, brat, text, tac, inline, share, cadec, cadec-meddra, conll, psytar, table, "
    "unquoted-tsv, parquet, bioc, bigbio, label-studio"
)
WRITTEN = (
    "jsonl, csv, tsv, parquet, html, bioc, bioc-json, bio, biohd, fuzzybio, "
    "brat, share, share-single, cadec, cadec-meddra"
)
