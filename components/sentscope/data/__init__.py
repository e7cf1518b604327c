"""Sources, users' files, tokenizers, Parquet schemas and batches."""
