cimport cython
from libc cimport math

ctypedef const double[:, :] Table

cdef double TOLERANCE_S, UNHEARD_DBM

@cython.final
cdef class Clients:
    cdef readonly object cell, rssi_dbm, scan_age_s, busy
    cdef object _rng
    cdef Py_ssize_t _robots, _cells
    cdef double _slot_s, _scan_s, _roam_s, _timeout_s, _noise_db, _packet_bits
    cdef bint _started, _measures_always
    cdef double[::1] _away_s, _unheard_s, _min_level_w
    cdef Py_ssize_t[::1] _scanning, _joining, _off
    cdef const double[:, :] _gain
    cdef const double[:] _cell_power_w, _bandwidth_hz
    cdef const long[:] _channel

    @cython.locals(
        cell="long[::1]", rssi_dbm="double[:, ::1]", age_s="double[::1]", error=Table,
        busy="unsigned char[::1]", scans=Py_ssize_t, scan=Py_ssize_t, level_dbm=double,
    )
    cpdef listen(self, gain, cell_power_w)
    @cython.locals(cell="long[::1]", away="double[::1]", roams=bint, away_s=double)
    cpdef act(self, const long[:] wanted, const unsigned char[:] scan)
    @cython.locals(
        cell="long[::1]", phy_bps=Table, goodput_bps=Table, backlog_bits=Table,
        real="double[:, ::1]", whole="long[:, ::1]", met="unsigned char[::1]", own=Py_ssize_t,
        link=Py_ssize_t, way=Py_ssize_t, waiting_bits=double, wanted=bint,
    )
    cpdef tuple report(self, service, const double[:] sent_w, Table offered_bps)
    cdef double _level_dbm(self, Py_ssize_t robot, Py_ssize_t cell) noexcept
    cdef bint _gives_up(self, Py_ssize_t robot, bint heard) noexcept
    @cython.locals(best=Py_ssize_t)
    cdef Py_ssize_t _strongest(self, Py_ssize_t robot) noexcept
