package daemon

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// The sizes of inet_diag_req_v2 and inet_diag_msg, and offsets in them, from sock_diag(7) and linux/inet_diag.h.
const (
	requestBytes, requestID                           = 56, 8
	replyBytes, replyRemotePort, replyUser, replyNode = 72, 6, 64, 68
)

// ownerOf asks the kernel which user has the TCP socket with these IPv4 ends. One lookup costs
// the same however many sockets there are, and also finds Java's, which are IPv6 with mapped addresses.
func ownerOf(local, remote netip.AddrPort) (int, error) {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, err
	}
	defer unix.Close(socket)
	native := binary.NativeEndian
	request := make([]byte, unix.SizeofNlMsghdr+requestBytes)
	native.PutUint32(request, uint32(len(request)))
	native.PutUint16(request[4:], unix.SOCK_DIAG_BY_FAMILY)
	native.PutUint16(request[6:], unix.NLM_F_REQUEST)
	body := request[unix.SizeofNlMsghdr:]
	const anyState, anyCookie = 1<<32 - 1, 1<<64 - 1
	body[0], body[1] = unix.AF_INET, unix.IPPROTO_TCP
	native.PutUint32(body[4:], anyState)
	id := body[requestID:]
	binary.BigEndian.PutUint16(id, local.Port())
	binary.BigEndian.PutUint16(id[2:], remote.Port())
	copy(id[4:], local.Addr().AsSlice())
	copy(id[20:], remote.Addr().AsSlice())
	native.PutUint64(id[40:], anyCookie)
	// The kernel has answered by the time that this returns.
	if err := unix.Sendto(socket, request, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return 0, err
	}
	reply := make([]byte, 1024)
	size, _, err := unix.Recvfrom(socket, reply, unix.MSG_DONTWAIT)
	if err != nil {
		return 0, err
	}
	kind, body := native.Uint16(reply[4:]), reply[unix.SizeofNlMsghdr:]
	if kind == unix.NLMSG_ERROR {
		if cause := syscall.Errno(-int32(native.Uint32(body))); cause != unix.ENOENT {
			return 0, cause
		}
		return 0, errNoOwner
	}
	// A closed socket shows as root's, with no inode. In the place of one that has gone, the kernel may give a listener.
	if size < unix.SizeofNlMsghdr+replyBytes || native.Uint32(body[replyNode:]) == 0 || !slices.Equal(body[replyRemotePort:][:2], id[2:4]) {
		return 0, errNoOwner
	}
	return int(native.Uint32(body[replyUser:])), nil
}
