"""`gclab report`: reads a study's folder or one run's JSON, and writes a page, tables and figures.

reading -> model -> selection -> analyses -> findings and sections -> drawing, spreadsheet and page.
"""
