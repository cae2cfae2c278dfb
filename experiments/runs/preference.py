def create_preference_study(comparison):
    raise NotImplementedError
