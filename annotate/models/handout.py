"""The tables behind `annotate.base.handout`, which alone changes them."""

import random
from datetime import datetime, timedelta

from django.db import models
from django.db.models import Case, F, Q, When
from django.utils import timezone


class Pool(models.Model):
    """The work of one project or study. It carries their slug, which is how the two share one set of slugs."""

    slug = models.SlugField(unique=True)
    hold = models.DurationField(default=timedelta(days=1))
    # A study spreads its answers evenly. A project finishes one text before it starts on others, so review can begin.
    spread = models.BooleanField(default=False)
    version = models.BigIntegerField(default=0)  # rises with every change, which dates a cached report

    def __str__(self) -> str:
        return self.slug

    def held_until(self, holder: int) -> datetime:
        """A study adds under half a minute that differs by person, or a crowd would renew its places all at once."""
        return timezone.now() + self.hold + timedelta(seconds=holder * 7 % 29 if self.spread else 0)


def random_rank() -> float:
    return random.random()


class Item(models.Model):
    class Tier(models.IntegerChoices):
        ABANDONED = 0
        FOR_EVERYONE = 1
        ORDINARY = 2
        UNAVAILABLE = 3

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="items", db_index=False)
    group = models.TextField()  # the text's id: nobody gets two items of one group
    quota = models.PositiveIntegerField(null=True)  # None: everyone does it
    taken = models.PositiveIntegerField(default=0)  # places that are held or counted
    abandoned = models.PositiveIntegerField(default=0)  # free places that someone once had
    open = models.BooleanField(default=True)
    rank = models.FloatField(default=random_rank)
    tier = models.GeneratedField(
        expression=Case(
            When(Q(open=False) | Q(taken__gte=F("quota")), then=Tier.UNAVAILABLE.value),
            When(quota=None, then=Tier.FOR_EVERYONE.value),
            When(abandoned__gt=0, then=Tier.ABANDONED.value),
            default=Tier.ORDINARY.value,
        ),
        output_field=models.IntegerField(),
        db_persist=True,
    )

    class Meta:
        indexes = [models.Index(fields=["pool", "tier", "rank"], name="item_queue")]
        constraints = [models.CheckConstraint(condition=Q(quota=None) | Q(taken__lte=F("quota")), name="item_quota")]

    def __str__(self) -> str:
        return self.group


class Place(models.Model):
    """One person's turn at one item."""

    class State(models.TextChoices):
        HELD = "held"
        LAPSED = "lapsed"  # expired, though its holder may still answer
        RELEASED = "released"  # given back for good
        COUNTED = "counted"
        SURPLUS = "surplus"  # answered after the item had filled
        EXCLUDED = "excluded"

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="places", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="places")
    group = models.TextField()
    holder = models.BigIntegerField()  # a user's id in a project, a participant's in a study
    state = models.CharField(max_length=8, choices=State, default=State.HELD)
    expires_at = models.DateTimeField()
    cursor = models.FloatField(default=-1)  # how far through the pool's order its holder had come

    class Meta:
        indexes = [
            models.Index(fields=["pool", "state", "expires_at"], name="place_expiry"),
            models.Index(fields=["pool", "holder", "id"], name="place_latest"),
        ]
        constraints = [models.UniqueConstraint(fields=["pool", "holder", "group"], name="place_once")]

    def __str__(self) -> str:
        return f"{self.group}: {self.state}"

    @property
    def is_unanswered(self) -> bool:
        return self.state in (Place.State.HELD, Place.State.LAPSED)
