"""What every other row uses: errors, files, keywords and wording."""
