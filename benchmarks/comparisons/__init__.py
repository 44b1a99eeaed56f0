"""Each public function of the modules that compare.py names prints rows of the table."""
