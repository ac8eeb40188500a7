"""`gclab report`: reads a study's folder or one run's JSON, or two, and writes a page, tables and figures.

reading -> model -> selection -> analyses -> findings and sections -> outline, or for two, folders
-> drawing, spreadsheet, page and terminal.
"""
