"""Every call to PyBullet. Bullet's units and body ids go no farther than this package."""
