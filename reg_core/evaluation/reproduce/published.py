"""The figures that Cao and Cheung print in "Referring Expression Generation Using Entity Profiles"."""

TABLE_2_MEASURES = (
    "edit_distance",
    "accuracy",
    "name_accuracy",
    "pronoun_accuracy",
    "pronoun_precision",
    "pronoun_recall",
    "pronoun_f1",
)
TABLE_2 = {
    ("original", "onlyname"): (5.57, 0.5347, 0.6622, 0.0, 0.0, 0.0, 0.0),
    ("original", "ferreira"): (4.56, 0.5650, 0.6511, 0.6358, 0.60, 0.96, 0.74),
    ("original", "neuralreg"): (2.33, 0.7413, 0.8164, 0.7492, 0.77, 0.78, 0.78),
    ("original", "profilereg"): (2.22, 0.7467, 0.8051, 0.8717, 0.72, 0.89, 0.80),
    ("entity", "onlyname"): (6.28, 0.5471, 0.6144, 0.0, 0.0, 0.0, 0.0),
    ("entity", "ferreira"): (5.91, 0.5567, 0.6011, 0.6425, 0.45, 0.97, 0.61),
    ("entity", "profilereg"): (5.17, 0.6060, 0.6720, 0.7557, 0.53, 0.80, 0.64),
    ("random", "onlyname"): (5.59, 0.5321, 0.6702, 0.0, 0.0, 0.0, 0.0),
    ("random", "ferreira"): (4.72, 0.5563, 0.6559, 0.6137, 0.58, 0.95, 0.72),
    ("random", "neuralreg"): (2.61, 0.7162, 0.7749, 0.7503, 0.61, 0.89, 0.71),
    ("random", "profilereg"): (2.11, 0.7533, 0.8185, 0.8389, 0.76, 0.85, 0.80),
}
TABLE_4 = {  # accuracy and support
    ("seen", "demonstrative"): (0.0, 22),
    ("seen", "description"): (0.4872, 862),
    ("seen", "name"): (0.7911, 2547),
    ("seen", "pronoun"): (0.9000, 160),
    ("seen", "total"): (0.7182, 3591),
    ("unseen", "demonstrative"): (0.0, 3),
    ("unseen", "description"): (0.2054, 409),
    ("unseen", "name"): (0.7474, 2423),
    ("unseen", "pronoun"): (0.8833, 120),
    ("unseen", "total"): (0.6772, 2955),
}
