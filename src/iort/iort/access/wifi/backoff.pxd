cimport cython

from iort.access.lehmer cimport Lehmer
from iort.access.wifi.medium cimport Medium

cdef double NEVER, BACKOFF_SLOT_S, AIFS_S
cdef Py_ssize_t CW_MIN, CW_MAX, BLOCK

@cython.final
cdef class Backoff:
    cdef Medium _medium
    cdef Lehmer _random
    cdef double _end_s
    cdef Py_ssize_t[::1] _slots, _window, _locked
    cdef double[::1] event_s, busy_s, _block_s, _ready_s, _busy_until_s, _noticed_s

    cdef void gather(self, double start_s, double end_s) noexcept
    @cython.locals(block=Py_ssize_t, node=Py_ssize_t)
    cdef Py_ssize_t next_node(self) noexcept
    cdef void request(self, Py_ssize_t node, double ready_s) noexcept
    cdef void restart(self, Py_ssize_t node, bint failed) noexcept
    @cython.locals(node=Py_ssize_t, together=bint, free=bint)
    cdef void reserve(self, Py_ssize_t sender, double from_s, double end_s, double reserved_s) noexcept
    cdef void occupy(self, Py_ssize_t sender, double from_s, double until_s) noexcept
    @cython.locals(counted=Py_ssize_t)
    cdef inline void _defer(self, Py_ssize_t node, double from_s, double until_s) noexcept
    cdef void _release(self, Py_ssize_t node, double now_s) noexcept
    cdef inline void _mark_busy(self, Py_ssize_t node, double from_s, double until_s) noexcept
    cdef inline void _count_down(self, Py_ssize_t node) noexcept
    cdef void _draw(self, Py_ssize_t node) noexcept
