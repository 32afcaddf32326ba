package httpapi

import "github.com/labstack/echo/v4"

// waitsForMerchant moves a call to a lane of its own, so that a slow merchant cannot crowd out presentations.
func waitsForMerchant(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		t := ticketOf(c)
		t.lane = &t.room.quotes
		return next(c)
	}
}
