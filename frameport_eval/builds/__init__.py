"""What FramePort gives each game's players."""
