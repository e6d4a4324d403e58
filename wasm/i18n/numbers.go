package i18n

import "strconv"

// Number groups the digits of a count of 10,000 or more.
func Number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	if n < 10_000 {
		return digits
	}
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Size writes a number of bytes in Hadoop's units, which are powers of 1024.
// It is exact where four digits allow that, and else has a decimal point.
func Size(n int64) string {
	units := []string{"B", "KB", "MB", "GB", "TB", "PB", "EB"}
	unit := 0
	for ; n != 0 && n%1024 == 0; unit++ {
		n /= 1024
	}
	if n < 10_000 {
		return strconv.FormatInt(n, 10) + " " + units[unit]
	}
	size := float64(n)
	for ; size >= 1024; unit++ {
		size /= 1024
	}
	return strconv.FormatFloat(size, 'f', 1, 64) + " " + units[unit]
}
