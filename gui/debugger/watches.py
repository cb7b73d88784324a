"""Expressions plotted against time."""

from functools import partial

import pyqtgraph as pg
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QListWidgetItem

from ...core.engine.ticks import number
from .. import theme
from ..session import Session
from ..widgets import across, button, menu_entry, popup_menu
from .tab import ExpressionEntry, Rows, Tab


class WatchesTab(Tab):
    title = "Watch"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rows = Rows("Watches", lambda row: session.annotate(lambda run: run.watches.pop(row)))
        self.entry = ExpressionEntry(session, "Watch expression", self._add)
        self.examples = button("Examples…", self._offer)
        self.plot = pg.PlotWidget(enableMenu=False)
        self.plot.setAccessibleName("Watch plot")
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setMinimumHeight(110)
        self.plot.setMouseEnabled(x=True, y=False)
        self.plot.getPlotItem().setContentsMargins(0, 8, 4, 0)
        self._cursor = pg.InfiniteLine()
        self.curves: list[pg.PlotDataItem] = []
        self.stack(
            self.entry,
            (self.plot, 3),
            (self.rows, 1),
            across(self.examples, None, button("Remove", self.rows.remove_chosen)),
        )

    def _add(self, text: str) -> None:
        self.session.annotate(lambda run: run.add_watch(text))

    def _offer(self) -> None:
        menu = popup_menu(self)
        for text in self.session.run.system.profile.watches:
            menu_entry(menu, text, partial(self.entry.propose, text))
        menu.popup(self.examples.mapToGlobal(self.examples.rect().bottomLeft()))

    def rebuild(self) -> None:
        run, colors = self.session.run, theme.current()
        self.entry.rebuild(next(reversed(run.system.profile.watches), "iteration"))
        self.rows.clear()
        self.plot.clear()
        self.plot.setBackground(colors.panel)
        for side in ("left", "bottom"):
            axis = self.plot.getAxis(side)
            axis.setPen(colors.faint)
            axis.setTextPen(colors.muted)
            axis.setTickFont(theme.font(theme.SMALL))
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=0, tickLength=3, hideOverlappingLabels=True)
        self.plot.setLabel("bottom", run.system.profile.iteration_unit)
        self._cursor.setPen(colors.accent)
        self.plot.addItem(self._cursor, ignoreBounds=True)
        self.curves = []
        for index in range(len(run.watches)):
            # From the far end of the palette, so that a watch is not taken for one of the first factors.
            color = colors.factor(-1 - index)
            item = QListWidgetItem()
            item.setForeground(theme.tint(color))
            self.rows.addItem(item)
            for style in (Qt.PenStyle.SolidLine, Qt.PenStyle.DotLine):
                curve = self.plot.plot(pen=pg.mkPen(color, style=style), connect="finite", antialias=True)
                curve.setDownsampling(auto=True, method="peak")
                self.curves.append(curve)

    def refresh(self) -> None:
        run = self.session.run
        if len(self.curves) != 2 * len(run.watches):
            self.rebuild()
        self._cursor.setValue(run.cursor.state.iteration)
        for index, watch in enumerate(run.watches):
            self.curves[2 * index].setData(watch.series(run.branch))
            self.curves[2 * index + 1].setData(watch.series(run.rival) if run.rival else [])
            if item := self.rows.item(index):
                item.setText(f"{number(watch.at(run.branch, run.cursor), 3)}   {watch.expression.text}")
