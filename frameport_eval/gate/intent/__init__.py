"""Which changes are intended, according to the setting `allow`, trailers and reverts."""
