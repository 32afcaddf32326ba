// Package api holds the requests and replies of mandated's HTTP API, which the
// service and its clients share. The service checks a request by its validate tags.
package api
