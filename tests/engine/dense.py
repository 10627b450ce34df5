"""The paper's equations, transcribed with dense matrices and no shortcuts: the oracle for `rfcr`."""

import numpy as np

GAMMA = 1.0


class DenseSession:
    """One sub-session's U, V and Y."""

    def __init__(self, qmf, opening):
        self.U, self.V, self.p = (array.astype(float) for array in (qmf.users, qmf.items, qmf.p))
        self.q = np.ones_like(self.p)
        self.R = qmf.ratings.toarray().astype(float)
        self.ridge = qmf.regularisation * np.eye(len(self.p))
        self.i = opening.user
        if self.i is None:
            self.i = len(self.U)
            self.U, self.R = (np.vstack([matrix, np.zeros(matrix.shape[1])]) for matrix in (self.U, self.R))
        trained = self.R[self.i].copy()
        self.R[self.i] = 0
        self.R[self.i, opening.history.items] = opening.history.likings
        self.Y = np.zeros_like(self.R)
        if (self.R[self.i] != trained).any():
            rated = self.V * self.p * (self.R[self.i] > 0)[:, None]  # Eq. 3, for this user alone
            self.U[self.i] = np.linalg.solve(rated.T @ rated + self.ridge, rated.T @ self.R[self.i])

    def update_user(self):
        Vp, Vq = self.V * self.p, self.V * self.q
        self.U[self.i] = np.linalg.solve(
            Vp.T @ Vp + GAMMA * Vq.T @ Vq + self.ridge, Vp.T @ self.R[self.i] + GAMMA * Vq.T @ self.Y[self.i]
        )

    def update(self, y):
        """Eq. 2, then Eq. 5."""
        self.Y[self.i] += y
        self.update_user()
        Up, Uq = self.U * self.p, self.U * self.q
        self.V = np.linalg.solve(Up.T @ Up + GAMMA * Uq.T @ Uq + self.ridge, Up.T @ self.R + GAMMA * Uq.T @ self.Y).T


def algorithm_1(qmf, has, opening, completed, target, q1, q2):
    """The attributes asked, and the fused scores. `has` is items × attributes and `completed` is R*."""
    asked = []
    local, global_ = DenseSession(qmf, opening), DenseSession(qmf, opening)

    paths = has[opening.history.items].sum(axis=0)
    for attribute in [a for a in np.argsort(-paths, kind="stable") if paths[a] > 0][:q1]:
        asked.append(attribute)
        local.update(has[:, attribute] == has[target, attribute])
    weight = len(asked) / (q1 + q2)

    alpha = 1 / (1 + np.argsort(np.argsort(-completed)))
    candidates = np.ones(len(has), bool)
    while len(asked) < q1 + q2:
        pi = (alpha + global_.Y[global_.i]) / (alpha + global_.Y[global_.i]).sum()
        imbalance = np.abs(pi[candidates] @ (2 * has[candidates] - 1))
        imbalance[asked] = np.inf
        attribute = int(np.round(imbalance, 12).argmin())
        asked.append(attribute)
        y = has[:, attribute] == has[target, attribute]
        candidates &= y
        global_.update(y)

    U = weight * local.U + (1 - weight) * global_.U
    V = weight * local.V + (1 - weight) * global_.V
    return asked, V @ U[local.i]
