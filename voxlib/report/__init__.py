"""Every sentence, table and chart about a case or a validation."""
