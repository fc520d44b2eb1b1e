"""Drawing networks and charts.

`scene` decides what to draw, for both matplotlib and the browser. The other modules draw with matplotlib, and so need
the `notebook` extra. They take a `BaseGraph`, and never import `linkweave.graph`, which imports them.

The small factors in the layout of figures were chosen by eye.
"""
