"""Bayesian kriging of each cell's gain about a log-distance law whose source may be unknown.

    gain_db(x) = intercept - slope * log10(sqrt(|x - source|^2 + offset^2))
                 - wall_loss * walls(x) + shadowing(x) + noise

Shadowing is a sum of Matern-3/2 fields with ranges four times apart. The noise has one part that
a square's rows share and one that averages out. The intercept, the wall loss and the slope have
normal priors and integrate out. The source and the offset, which stands for an unknown height,
are sampled by Metropolis steps, and predictions average over those samples. `pooling.py` fits the
variances, and `cokriging.py` adds the other cells' shadowing as covariates, for a second fit.

See Rasmussen and Williams, Gaussian Processes for Machine Learning (2006), 2.7 and 5.4.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist

from iort.core.arrays import Floats, Floats32, chunks
from iort.studies.calibration.source_search import (
    GOLDEN_ANGLE_RAD,
    likeliest_source,
    regression_evidence,
)
from iort.studies.calibration.squares import square_of

Walls = Callable[[Floats, Floats], Floats]  # [place], from [place, 3] and a source [3]

_SAMPLES = 32
_CANDIDATES = 600
_MOST_SQUARES_TO_LEARN = 250  # of a cell, for its variances
_INTERCEPT_SIGMA_DB, _SLOPE_SIGMA_DB, _WALL_SIGMA_DB = 15.0, 6.0, 2.0
_LEAST_SLOPE_DB = 10.0
_LEAST_SEARCH_M = 8.0  # a room or two
_OFFSETS_M = (1.0, 40.0)


@dataclass(kw_only=True)
class Pool:
    """What the cells have in common: the means of their priors."""

    ranges_m: Floats
    variances_db2: Floats  # the two parts of the noise, one for each range, and any covariates'
    intercept_db: float
    slope_db: float
    wall_loss_db: float


@dataclass(frozen=True, kw_only=True)
class _Slopes:
    """Arrays are [sample]."""

    mean_db: Floats
    sigma_db: Floats
    log_evidence: Floats


@dataclass(frozen=True, kw_only=True)
class Kriged:
    gain_db: Floats  # [place]
    sigma_db: Floats  # [place]
    shadowing_db: Floats  # [place]: the part of the gain that the law does not give
    held_out_db: Floats  # [square, 2]: its error and its sigma, with its block left out


class CellField:
    """One cell's squares, and what has been learned from them."""

    def __init__(
        self,
        position_m: Floats,
        gain_db: Floats,
        rows: Floats,
        source_m: Floats | None,
        walls: Walls | None,
        pool: Pool,
        rng: np.random.Generator,
    ) -> None:
        self.position_m, self.gain_db, self._rows = position_m, gain_db, rows
        self._count_walls, self._pool, self._rng = walls, pool, rng
        self.variances_db2 = pool.variances_db2.copy()
        self._located = source_m is not None
        if source_m is None:  # its prior is wide, about where the level is highest
            source_m = np.average(position_m, 0, 10 ** ((gain_db - gain_db.max()) / 10))
            source_m[2] = position_m[:, 2].min()
        self._centre_m, self.source_m = source_m, source_m
        spread_m = math.sqrt(np.square(position_m - source_m).sum(axis=1).mean())
        self._spread_m = max(spread_m / 2, pool.ranges_m[0])
        self._highest_m = float(np.clip(0.4 * pool.ranges_m[-1], 3, _OFFSETS_M[1]))
        self._samples = np.append(source_m, _OFFSETS_M[0])[None]  # [sample, 4]: with the offset
        self._walls = self._walls_at(position_m) * self._located
        self.covariates_db: Floats32 | None = None  # [square, covariate], with one variance
        self._some = rng.permutation(len(rows))[:_MOST_SQUARES_TO_LEARN]

    @property
    def offset_m(self) -> float:
        return float(np.median(self._samples[:, 3]))

    def rough_intercept_db(self) -> float:
        law_db = self._pool.slope_db * _decades(self.position_m, self._samples)[:, 0]
        return float(np.mean(self.gain_db + law_db + self._pool.wall_loss_db * self._walls))

    def learn(self, afresh: bool) -> tuple[Floats, Floats, Floats]:
        """One expectation step. Returns the sums that raise and lower each variance, and the law.

        A variance is at its likeliest when its two sums are equal.
        """
        some, pool = self._some, self._pool
        place_m, walls = self.position_m[some], self._walls[some]
        fields = list(_matern(cdist(place_m, place_m), pool.ranges_m))
        if self.covariates_db is not None:
            fields.append(self.covariates_db[some] @ self.covariates_db[some].T)
        parts = np.array(fields)
        shadowing = np.tensordot(self.variances_db2[2:].astype(np.float32), parts, 1)
        whitener = self._whitener(shadowing, some)
        slopes = self._move(whitener, some, steps=2, afresh=afresh)
        drawn_db = slopes.mean_db + slopes.sigma_db * self._rng.standard_normal(_SAMPLES)
        precision = whitener.T @ whitener
        weights = precision @ self._residuals_db(some, drawn_db)

        def sums(matrix: Floats) -> Floats:
            noise = np.trace(matrix), np.diag(matrix) @ (1 / self._rows[some])
            shared = parts.reshape(len(parts), -1) @ matrix.ravel().astype(np.float32)
            return np.maximum(np.append(noise, shared) * self.variances_db2, 1e-9)

        law = (
            pool.intercept_db + _INTERCEPT_SIGMA_DB**2 * weights.sum(axis=0).mean(),
            slopes.mean_db.mean(),
            pool.wall_loss_db - _WALL_SIGMA_DB**2 * (walls @ weights).mean(),
        )
        if afresh:
            self._settle_source()
        return sums(weights @ weights.T / _SAMPLES), sums(precision), np.array(law)

    def predict(self, place_m: Floats, block_m: float) -> Kriged:
        every = np.arange(len(self._rows))
        shadowing = self._shadowing(self.position_m)
        whitener = self._whitener(shadowing, every)
        slopes = self._move(whitener, every, steps=4, afresh=False)
        if self._settle_source():
            whitener = self._whitener(shadowing, every)
            slopes = self._slopes(whitener, every, self._samples)
        drawn_db = slopes.mean_db + slopes.sigma_db * self._rng.standard_normal(_SAMPLES)
        # The mean needs no draw of the slope, and the spread between the samples does.
        residuals_db = [self._residuals_db(every, each) for each in (slopes.mean_db, drawn_db)]
        white = whitener @ np.column_stack([residuals_db[0].mean(axis=1), residuals_db[1]])
        white32, whitener32 = white.astype(np.float32), whitener.astype(np.float32)
        noise_db2 = self.variances_db2[0] + self.variances_db2[1] * np.mean(1 / self._rows)
        prior_db2 = noise_db2 + self.variances_db2[2:].sum() + _INTERCEPT_SIGMA_DB**2
        gain_db, sigma_db, shadowing_db = np.empty((3, len(place_m)))
        for part in chunks(len(place_m), 4 * (len(every) + _SAMPLES)):
            walls = self._walls_at(place_m[part])
            between = self._shadowing(place_m[part]) + np.float32(_INTERCEPT_SIGMA_DB**2)
            if self._count_walls:
                between += np.outer(_WALL_SIGMA_DB**2 * walls, self._walls)
            explained = linalg.blas.strmm(1, whitener32.T, between.T, trans_a=1, overwrite_b=1).T
            kriged_db, decades = explained @ white32, _decades(place_m[part], self._samples)
            gain_db[part] = self._pool.intercept_db - self._pool.wall_loss_db * walls
            gain_db[part] += kriged_db[:, 0] - decades @ slopes.mean_db / _SAMPLES
            shadowing_db[part] = kriged_db[:, 0]
            variance_db2 = prior_db2 + np.square(_WALL_SIGMA_DB * walls)
            variance_db2 -= np.einsum("ij,ij->i", explained, explained)
            variance_db2 += (kriged_db[:, 1:] - decades * drawn_db).var(axis=1)
            sigma_db[part] = np.sqrt(np.maximum(variance_db2, noise_db2))
        return Kriged(
            gain_db=gain_db,
            sigma_db=sigma_db,
            shadowing_db=shadowing_db,
            held_out_db=self._held_out(whitener, white[:, 0], slopes, block_m),
        )

    def predict_with_covariates(self, place_m: Floats) -> tuple[Floats, Floats]:
        """The gain [place] where the covariates are 0, and their coefficients."""
        assert self.covariates_db is not None
        every, pool, own_db = np.arange(len(self._rows)), self._pool, self.covariates_db
        shadowing = self._shadowing(self.position_m) + self.variances_db2[-1] * (own_db @ own_db.T)
        whitener = self._whitener(shadowing, every)
        slope_db = self._move(whitener, every, steps=4, afresh=False).mean_db
        weights = whitener.T @ (whitener @ self._residuals_db(every, slope_db).mean(axis=1))
        wall_loss_db = pool.wall_loss_db - _WALL_SIGMA_DB**2 * (self._walls @ weights)
        gain_db = np.full(len(place_m), pool.intercept_db + _INTERCEPT_SIGMA_DB**2 * weights.sum())
        for part in chunks(len(place_m), 4 * (len(every) + _SAMPLES)):
            gain_db[part] += self._shadowing(place_m[part]) @ weights.astype(np.float32)
            gain_db[part] -= _decades(place_m[part], self._samples) @ slope_db / _SAMPLES
            gain_db[part] -= wall_loss_db * self._walls_at(place_m[part])
        return gain_db, self.variances_db2[-1] * (weights @ own_db)

    def _held_out(self, whitener: Floats, white: Floats, slopes: _Slopes, block_m: float) -> Floats:
        """[square, 2]: its error and its sigma, when the whole block that holds it is left out.

        The slope and the source are refitted without the block, to first order.
        """
        source = np.append(self.source_m, self.offset_m)
        apart_m = np.column_stack([self.position_m, np.zeros(len(white))]) - source
        pull = slopes.mean_db.mean() / math.log(10) / np.square(apart_m).sum(axis=1, keepdims=True)
        free_m = np.array([self._spread_m, self._spread_m, 0, 0]) * (not self._located)
        terms = pull * apart_m * (free_m + np.array([0, 0, 0, source[3]]))
        terms[:, 2] = _SLOPE_SIGMA_DB * _decades(self.position_m, source[None])[:, 0]
        terms = whitener @ terms
        inner = np.linalg.inv(np.eye(terms.shape[1]) + terms.T @ terms)
        weights, spanned = (
            whitener.T @ (white - terms @ inner @ (terms.T @ white)),
            whitener.T @ terms,
        )
        block, found = square_of(self.position_m, block_m), np.empty((len(white), 2))
        for own in (block == number for number in range(block.max() + 1)):
            precision = (
                whitener[:, own].T @ whitener[:, own] - spanned[own] @ inner @ spanned[own].T
            )
            covariance = np.linalg.inv(precision)
            found[own] = np.column_stack([covariance @ weights[own], np.sqrt(np.diag(covariance))])
        return found

    def _shadowing(self, place_m: Floats) -> Floats32:
        """[place, square]: its covariance."""
        total = np.zeros((len(place_m), len(self._rows)), np.float32)
        parts = _matern(cdist(place_m, self.position_m), self._pool.ranges_m)
        for variance_db2, part in zip(self.variances_db2[2:], parts, strict=False):
            part *= np.float32(variance_db2)
            total += part
        return total

    def _whitener(self, shadowing: Floats32, some: np.ndarray) -> Floats:
        """The inverse of the Cholesky factor of those squares' covariance."""
        walls = _WALL_SIGMA_DB * self._walls[some]
        covariance = np.outer(walls, walls) + _INTERCEPT_SIGMA_DB**2 + shadowing
        noise_db2 = self.variances_db2[0] + self.variances_db2[1] / self._rows[some]
        covariance[np.diag_indices(len(some))] += noise_db2
        return linalg.lapack.dtrtri(np.linalg.cholesky(covariance), lower=1)[0]

    def _residuals_db(self, some: np.ndarray, slope_db: Floats) -> Floats:
        """[square, sample]."""
        decades = _decades(self.position_m[some], self._samples)
        return self._unexplained_db(some)[:, None] + decades * slope_db

    def _unexplained_db(self, some: np.ndarray) -> Floats:
        pool = self._pool
        return self.gain_db[some] - pool.intercept_db + pool.wall_loss_db * self._walls[some]

    def _slopes(self, whitener: Floats, some: np.ndarray, samples: Floats) -> _Slopes:
        level, usual_db = whitener @ self._unexplained_db(some), self._pool.slope_db
        decades = whitener @ _decades(self.position_m[some], samples)
        precision = np.square(decades).sum(axis=0) + _SLOPE_SIGMA_DB**-2
        best_db = (usual_db * _SLOPE_SIGMA_DB**-2 - level @ decades) / precision
        best_db = np.maximum(best_db, _LEAST_SLOPE_DB)
        misfit = np.square(level[:, None] + decades * best_db).sum(axis=0)
        misfit += np.square((best_db - usual_db) / _SLOPE_SIGMA_DB) + np.log(precision)
        return _Slopes(mean_db=best_db, sigma_db=precision**-0.5, log_evidence=-misfit / 2)

    def _move(self, whitener: Floats, some: np.ndarray, steps: int, afresh: bool) -> _Slopes:
        """Takes Metropolis steps, if `afresh` from an importance sample of the prior."""
        rng = self._rng

        def log_posterior(samples: Floats) -> Floats:
            apart = np.square((samples[:, :3] - self._centre_m) / self._spread_m).sum(axis=1)
            allowed = (samples[:, 3] >= _OFFSETS_M[0]) & (samples[:, 3] <= self._highest_m)
            log_prior = np.where(allowed, -1.5 * np.log1p(apart), -np.inf)  # a planar Cauchy
            return self._slopes(whitener, some, samples).log_evidence + log_prior

        if afresh:
            candidates = self._from_prior(_SAMPLES if self._located else _CANDIDATES)
            log_evidence = self._slopes(whitener, some, candidates).log_evidence
            share = np.cumsum(np.exp(log_evidence - log_evidence.max()))
            evenly = (np.arange(_SAMPLES) + 0.5) / _SAMPLES
            self._samples = candidates[np.searchsorted(share / share[-1], evenly)]
        now = log_posterior(self._samples)
        for _ in range(steps):
            step_m = self._spread_m * 10 ** rng.uniform(-1.7, 0, (_SAMPLES, 1))
            tried = self._samples.copy()
            tried[:, :2] += step_m * rng.standard_normal((_SAMPLES, 2)) * (not self._located)
            tried[:, 3] *= np.exp(0.4 * rng.standard_normal(_SAMPLES))
            then = log_posterior(tried)
            taken = -rng.standard_exponential(_SAMPLES) < then - now
            self._samples[taken], now[taken] = tried[taken], then[taken]
        return self._slopes(whitener, some, self._samples)

    def _from_prior(self, count: int) -> Floats:
        """[count, 4], spread evenly along a spiral."""
        radius_m = self._spread_m * np.sqrt((1 - 0.95 * (np.arange(count) + 0.5) / count) ** -2 - 1)
        spot_m = radius_m * np.exp(1j * GOLDEN_ANGLE_RAD * np.arange(count)) * (not self._located)
        offset_m = _OFFSETS_M[0] * (self._highest_m / _OFFSETS_M[0]) ** self._rng.random(count)
        source_m = self._centre_m + np.column_stack([spot_m.real, spot_m.imag, np.zeros(count)])
        return np.column_stack([source_m, offset_m])

    def _settle_source(self) -> bool:
        """Takes the most central sample as the source. Says whether the walls were recounted."""
        if self._located:
            return False
        sources_m = self._samples[:, :3]
        self.source_m = sources_m[cdist(sources_m, sources_m).sum(axis=1).argmin()].copy()
        if self._count_walls:
            self._place_among_walls()
        self._walls = self._walls_at(self.position_m)
        return self._count_walls is not None

    def _place_among_walls(self) -> None:
        """Moves the source to where the walls on its paths explain the levels best."""
        some, pool, count_walls = self._some, self._pool, self._count_walls
        place_m, offset_m = self.position_m[some], self.offset_m
        self._walls = np.zeros(len(self._rows))  # each candidate brings its own
        whitener = self._whitener(self._shadowing(place_m)[:, some], some)

        def log_evidence(sources_m: Floats) -> Floats:
            assert count_walls
            decades = _decades(place_m, np.insert(sources_m, 3, offset_m, axis=1)).T
            raised_m = sources_m + np.array([0, 0, offset_m])
            walls = np.array([count_walls(place_m, each) for each in raised_m])
            left_db = self._unexplained_db(some) + pool.slope_db * decades
            left_db += pool.wall_loss_db * walls
            terms = (_SLOPE_SIGMA_DB * decades, _WALL_SIGMA_DB * walls)
            white_terms = np.stack([term @ whitener.T for term in terms], axis=-1)
            return regression_evidence(left_db @ whitener.T, white_terms)

        spread_m = math.sqrt(self._samples[:, :2].var(axis=0).sum())
        radius_m = max(2 * spread_m, _LEAST_SEARCH_M)
        self.source_m = likeliest_source(log_evidence, self.source_m, radius_m)

    def _walls_at(self, place_m: Floats) -> Floats:
        if self._count_walls is None:
            return np.zeros(len(place_m))
        raised_m = 0 if self._located else self.offset_m
        return self._count_walls(place_m, self.source_m + np.array([0, 0, raised_m]))


def _matern(distance_m: Floats, ranges_m: Floats) -> Iterator[Floats32]:
    near_m = distance_m.astype(np.float32)
    for range_m in ranges_m:
        scaled = np.minimum(near_m * np.float32(math.sqrt(3) / range_m), 30)  # denormals are slow
        yield np.exp(-scaled) * (1 + scaled)


def _decades(place_m: Floats, samples: Floats) -> Floats:
    """[place, sample]: log10 of the distance to the sample's source, with its offset."""
    return np.log10(cdist(place_m, samples[:, :3], "sqeuclidean") + np.square(samples[:, 3])) / 2
