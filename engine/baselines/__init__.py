"""The methods that the papers compare. Like the strategies, they serve with NumPy alone."""
