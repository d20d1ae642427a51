"""What every layer may use: kinds of `arrays`, users' `text`, reports of `progress`, and safe `output`."""
