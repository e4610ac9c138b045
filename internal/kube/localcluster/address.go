package localcluster

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
)

const (
	loopback = "127.0.0.1"
	// The kernel hands out no port in this range by itself, so a killed server
	// finds its port free again.
	firstPort = 20_000
	portCount = 12_000
)

// ReserveAddress returns a loopback address on which nothing listens. No other
// call, in any process, gets it until the reservation is closed.
func ReserveAddress() (address string, reservation io.Closer, err error) {
	for range 1000 {
		address = net.JoinHostPort(loopback, strconv.Itoa(firstPort+rand.IntN(portCount)))
		reservation, err = reserve(address)
		if err == nil {
			return address, reservation, nil
		}
	}
	return "", nil, fmt.Errorf("no loopback port is free: %w", err)
}

// reserve holds the UDP port as a lock on the TCP port of the same number.
func reserve(address string) (io.Closer, error) {
	udp, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	tcp, err := net.Listen("tcp", address)
	if err == nil {
		err = tcp.Close()
	}
	if err != nil {
		return nil, errors.Join(err, udp.Close())
	}
	return udp, nil
}

// reserveAddress holds the address until Stop.
func (c *ControlPlane) reserveAddress() (string, error) {
	address, reservation, err := ReserveAddress()
	if err == nil {
		c.reservations = append(c.reservations, reservation)
	}
	return address, err
}
