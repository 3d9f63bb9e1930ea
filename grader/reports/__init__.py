"""Shows results as pages, tables and terminal text. Nothing here grades.

    Output                          Made by
    grades.csv, changes.csv,        tables.py
      history/decisions.csv
    index.html                      class_report.py, with templates/index.html
      its table of students         student_table.py
    feedback/ID.html                pages.py, with templates/feedback.html
    staff/ID.html                   pages.py, with templates/staff.html
    results/ID.json, code/ID.py,    output_folder.py
      feedback.zip
    gradebook.csv                   lms/fill.py
    the summary in the terminal     terminal.py

`write.py` makes a class's reports from the store, and `output_folder.py` puts them in place.
`student_view.py` decides what a student may see, and `staff_view.py` words the hidden detail.

To add a column, add one line: for grades.csv to `GRADES_COLUMNS` in `tables.py`, and for the table
of students to `STUDENT_COLUMNS` in `student_table.py`.
"""
