"""What users bring, turned into validated `Cases`."""
