"""The streaming learner. Frames pass through moments, movers, the scout and the follower."""

from locus_video.learning.video.learner import VideoLearner, analysis_size

__all__ = ["VideoLearner", "analysis_size"]
