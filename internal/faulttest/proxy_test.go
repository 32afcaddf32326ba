package faulttest

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// A proxy gives the database an address that outlasts its restarts, and can cut a connection just after COMMIT.
type proxy struct {
	net.Listener
	target atomic.Pointer[pgconn.Config]
	// A receive from cuts is a connection's promise to cut itself at the COMMIT that it is about to pass on.
	cuts chan struct{}
}

func (p *proxy) address() (network, address string) {
	target := p.target.Load()
	return pgconn.NetworkAddress(target.Host, target.Port)
}

func (p *proxy) serve() {
	for {
		client, err := p.Accept()
		if err != nil {
			return
		}
		go p.relay(client)
	}
}

func (p *proxy) relay(client net.Conn) {
	defer client.Close()
	server, err := net.Dial(p.address())
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
		_, _ = io.Copy(io.Discard, server) // so that the server finishes what it was sent
		_ = server.Close()
	}()
	p.forward(client, server)
	_ = server.(interface{ CloseWrite() error }).CloseWrite()
}

// forward reads PostgreSQL's protocol, since a prepared COMMIT travels only by its name.
func (p *proxy) forward(client net.Conn, server io.Writer) {
	in, out := bufio.NewReaderSize(client, 64<<10), bufio.NewWriterSize(server, 64<<10)
	defer out.Flush()
	var commit []byte // how a Bind of the COMMIT statement starts
	committing := false
	message, err := readMessage(in, nil, 0) // the first has no type
	for ; err == nil; message, err = readMessage(in, message, 1) {
		switch kind, body := message[0], message[5:]; {
		case kind == 'P':
			if name, rest, _ := bytes.Cut(body, []byte{0}); bytes.HasPrefix(rest, []byte("COMMIT\x00")) {
				commit = []byte("\x00" + string(name) + "\x00")
			}
		case kind == 'B':
			committing = commit != nil && bytes.HasPrefix(body, commit)
		case kind == 'S' && committing:
			committing = false
			select {
			case p.cuts <- struct{}{}:
				_ = client.Close()
			default:
			}
		}
		_, _ = out.Write(message) // Flush reports the error
		if in.Buffered() == 0 && out.Flush() != nil {
			return
		}
	}
}

func readMessage(in *bufio.Reader, buffer []byte, typeBytes int) ([]byte, error) {
	header, err := in.Peek(typeBytes + 4)
	if err != nil {
		return nil, err
	}
	size := typeBytes + int(binary.BigEndian.Uint32(header[typeBytes:]))
	message := slices.Grow(buffer[:0], size)[:size]
	_, err = io.ReadFull(in, message)
	return message, err
}
