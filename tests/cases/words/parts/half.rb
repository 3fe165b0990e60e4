def half(x)
	x / 2
end
