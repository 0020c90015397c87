"""The text of the viewer's help page."""

from sim.view.ui.pages import Help

HELP = Help(
    (
        "Click or drag on the timeline to seek. Each block is a turn, each red dot a fall, and each green "
        "tick a catch.",
        "To share a moment, mark its start and its end, choose the view and the speed, and save it. With no "
        "marks, the present turn is saved.",
        "An MP4 has sound. A GIF has fewer colours and a smaller picture, and loops.",
    ),
    (
        ("Space", "Pause or play"),
        (",  .", "Step back or on"),
        ("[  ]", "Slower or faster"),
        ("Page Up, Page Down", "Go by turns"),
        ("Home, End", "Go to either end"),
        ("P  N", "Previous or next fall or catch"),
        ("I  O", "Mark the start or the end"),
        ("Backspace", "Clear the marks"),
        ("Right drag", "Circle the table"),
        ("Middle drag", "Pan"),
        ("Wheel", "Zoom to the pointer"),
        ("C", "Reset the view"),
        ("Esc", "Menu"),
    ),
    common_keys=(),
)
