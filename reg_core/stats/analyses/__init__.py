"""One module for each analysis: answers, then findings, then the tables and sentences that show them."""
