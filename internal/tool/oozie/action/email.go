package action

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"net/smtp"
	"net/textproto"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/textfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

const (
	maxAttachedBytes = 25 << 20
	mailTimeout      = 2 * time.Minute
)

func (a *attempt) email() error {
	server := a.Settings.SMTP
	if server == nil {
		return appfile.Errorf("EM007", "the email action is not enabled, since the setting smtp names no mail server").
			WithHint(`To send mail, put smtp = "smtp://HOST:25?from=ADDRESS" in %s.`, a.Settings.Home.Config())
	}
	if err := a.Settings.MayWrite("send mail through the server", server.Host); err != nil {
		return coded("EM007", err)
	}
	from, err := mail.ParseAddress(cmp.Or(server.Query().Get("from"), "oozie@localhost"))
	if err != nil {
		return appfile.Errorf("EM002", "the sender in the setting smtp is not an address: %w", err)
	}
	if a.text("to") == "" {
		return a.Element.Child("to").Errorf("EM001", "the email has no recipient")
	}
	var message bytes.Buffer
	var recipients []string
	fmt.Fprintf(&message, "From: %s\r\nDate: %s\r\nMIME-Version: 1.0\r\n", from, time.Now().Format(time.RFC1123Z))
	for _, field := range []string{"To", "Cc", "Bcc"} {
		var shown []string
		for _, written := range workflow.List(a.text(strings.ToLower(field))) {
			address, err := mail.ParseAddress(written)
			if err != nil {
				return appfile.Errorf("EM004", "%q is not an email address", written)
			}
			shown, recipients = append(shown, address.String()), append(recipients, address.Address)
		}
		if len(shown) > 0 && field != "Bcc" {
			fmt.Fprintf(&message, "%s: %s\r\n", field, strings.Join(shown, ",\r\n "))
		}
	}
	fmt.Fprintf(&message, "Subject: %s\r\n", mime.QEncoding.Encode("utf-8", strings.Join(strings.Fields(a.text("subject")), " ")))
	if err := a.writeContent(&message); err != nil {
		return err
	}
	return coded("EM007", send(a.Context, server, from.Address, recipients, message.Bytes()))
}

// writeContent ends the header, and adds the body and the attachments.
func (a *attempt) writeContent(message *bytes.Buffer) error {
	contentType, _, err := mime.ParseMediaType(cmp.Or(a.text("content_type"), "text/plain"))
	if err != nil {
		return appfile.Errorf("EM005", "%q is not a content type", a.text("content_type"))
	}
	contentType += "; charset=utf-8"
	attachments := workflow.List(a.text("attachment"))
	if len(attachments) == 0 {
		fmt.Fprintf(message, "Content-Type: %s\r\nContent-Transfer-Encoding: base64\r\n\r\n%s", contentType, inLines([]byte(a.text("body"))))
		return nil
	}
	parts := multipart.NewWriter(message)
	fmt.Fprintf(message, "Content-Type: multipart/mixed; boundary=%s\r\n\r\n", parts.Boundary())
	add := func(contentType, disposition string, content []byte) {
		// A Buffer cannot fail.
		part, _ := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {contentType}, "Content-Disposition": {disposition}, "Content-Transfer-Encoding": {"base64"}})
		_, _ = part.Write(inLines(content))
	}
	add(contentType, "inline", []byte(a.text("body")))
	room := int64(maxAttachedBytes)
	for _, name := range attachments {
		content, err := a.readAttachment(name, room)
		if err != nil {
			return coded("EM008", err)
		}
		room -= int64(len(content))
		add("application/octet-stream", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}), content)
	}
	return parts.Close()
}

// readAttachment refuses local files, as Oozie does, unless all files are local.
func (a *attempt) readAttachment(name string, room int64) ([]byte, error) {
	if root, _ := storage.Split(name); strings.HasPrefix(root, storage.LocalRoot) && !strings.HasPrefix(a.Settings.FS, storage.LocalRoot) {
		return nil, fmt.Errorf("the local file %s cannot be attached", name)
	}
	file, err := a.Storage.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Size() > room {
		return nil, fmt.Errorf("with %s, the attachments pass %d MiB", name, maxAttachedBytes>>20)
	}
	return io.ReadAll(io.NewSectionReader(file, 0, file.Size()))
}

func inLines(content []byte) (lines []byte) {
	const perLine = 57
	for chunk := range slices.Chunk(content, perLine) {
		lines = append(base64.StdEncoding.AppendEncode(lines, chunk), '\r', '\n')
	}
	return lines
}

func send(ctx context.Context, server *url.URL, from string, recipients []string, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, mailTimeout)
	defer cancel()
	host, secure := server.Hostname(), server.Scheme == "smtps"
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, cmp.Or(server.Port(), map[bool]string{false: "25", true: "465"}[secure])))
	if err != nil {
		return fmt.Errorf("cannot reach the mail server: %w", err)
	}
	defer connection.Close()
	defer context.AfterFunc(ctx, func() { _ = connection.SetDeadline(time.Now()) })()
	stream := connection
	if secure {
		stream = tls.Client(connection, &tls.Config{ServerName: host})
	}
	client, err := smtp.NewClient(stream, host)
	if err == nil && server.User != nil {
		err = logIn(client, server)
	}
	if err == nil {
		err = deliver(client, from, recipients, message)
	}
	if err != nil {
		return fmt.Errorf("the mail server did not take the message: %w", err)
	}
	_ = client.Quit() // The message is accepted.
	return nil
}

// logIn sends the password only over TLS, or to this machine.
func logIn(client *smtp.Client, server *url.URL) error {
	name := server.Query().Get("password_file")
	content, err := os.ReadFile(name)
	if err != nil {
		return fmt.Errorf("cannot read the password_file of the setting smtp: %w", err)
	}
	password, err := textfile.Decode(name, content)
	if err != nil {
		return err
	}
	if offered, _ := client.Extension("STARTTLS"); offered {
		if err := client.StartTLS(&tls.Config{ServerName: server.Hostname()}); err != nil {
			return err
		}
	}
	return client.Auth(smtp.PlainAuth("", server.User.Username(), strings.TrimRight(password, "\r\n"), server.Hostname()))
}

func deliver(client *smtp.Client, from string, recipients []string, message []byte) error {
	if err := client.Mail(from); err != nil {
		return err
	}
	for _, recipient := range recipients {
		if err := client.Rcpt(recipient); err != nil {
			return err
		}
	}
	body, err := client.Data()
	if err != nil {
		return err
	}
	_, err = body.Write(message)
	return errors.Join(err, body.Close())
}
