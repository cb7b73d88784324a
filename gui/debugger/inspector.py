"""Any of the state's arrays, value by value."""

from typing import Any

import numpy as np
from PyQt6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PyQt6.QtWidgets import QHeaderView, QTableView

from ...core.arrays import Array
from ...core.engine.readings import Arrays
from ...core.files.tables import save_arrays
from ..dialogs import ask_where_to_save
from ..session import Session
from ..widgets import Choice, across, button, label
from .tab import Tab

MOST_ROWS = 2_000_000
COMPLEX_COLUMNS = {"real": np.real, "imag": np.imag, "abs": np.abs, "phase": np.angle}


class Values(QAbstractTableModel):
    """One row an element. Only the rows in view are ever formatted."""

    def __init__(self) -> None:
        super().__init__()
        self.array: Array = np.empty(0)

    def show_array(self, array: Array) -> None:
        if (array.shape, array.dtype) == (self.array.shape, self.array.dtype):
            self.array = array
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))
        else:
            self.beginResetModel()
            self.array = array
            self.endResetModel()

    def _columns(self) -> dict[str, Any]:
        return COMPLEX_COLUMNS if np.iscomplexobj(self.array) else {"value": np.real}

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return min(self.array.size, MOST_ROWS)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._columns())

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{list(self._columns().values())[index.column()](self.array.flat[index.row()]):.4g}"
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return list(self._columns())[section] if section < self.columnCount() else None
        return (
            ",".join(map(str, np.unravel_index(section, self.array.shape)))
            if section < self.array.size
            else None
        )


class InspectorTab(Tab):
    title = "Inspect"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.names, self.summary = Choice("Array"), label(role="muted")
        self.names.activated.connect(self.refresh)
        self.values, self.table = Values(), QTableView()
        self.table.setAccessibleName("Values")
        self.table.setModel(self.values)
        self.table.setTabKeyNavigation(False)
        self.table.setShowGrid(False)
        columns, rows = self.table.horizontalHeader(), self.table.verticalHeader()
        assert columns is not None and rows is not None
        columns.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        columns.setDefaultAlignment(Qt.AlignmentFlag.AlignRight)
        rows.setDefaultSectionSize(22)
        self.save_button = button("Save…", self._save)
        self.stack(across((self.names, 1), self.save_button), self.summary, (self.table, 1))

    def refresh(self) -> None:
        named = self.session.run.frame[Arrays].named
        self.names.offer(named)
        with np.errstate(all="ignore"):
            array = np.atleast_1d(named[self.names.currentText()]())
        self.values.show_array(array)
        self.summary.setText(f"{array.dtype}, {' × '.join(map(str, array.shape))}")
        if (component := self.session.player.component) is not None and component < array.size:
            self.table.selectRow(component)

    def _save(self) -> None:
        arrays = {self.names.currentText(): self.values.array}
        if path := ask_where_to_save(
            self, "Save the array", self.names.currentText(), (".npy", ".csv", ".npz")
        ):
            self.session.tasks.start(path, f"Saving {path.name}", save_arrays(path, arrays), lambda _: None)
