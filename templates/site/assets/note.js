// Links to headings, and pictures that enlarge on a tap.
