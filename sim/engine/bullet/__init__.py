"""The PyBullet back end. Bullet's units, body ids and workarounds go no farther than this package."""
