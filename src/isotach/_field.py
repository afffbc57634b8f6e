"""The type of a field that a compiled module gives to Python."""

from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class Field(Protocol):
    """An `isotach::field` or a view. Any library's `from_dlpack` shares its elements."""

    @property
    def dims(self) -> tuple[str, ...]: ...

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def lower(self) -> dict[str, int]:
        """The index of the first element along each dimension."""

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...

    def __dlpack_device__(self) -> tuple[int, int]: ...

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any: ...
