#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <new>

#include "base/address.hpp"
#include "net/openssl.hpp"

namespace sidestep::net {

bio_st* TlsStream::make_bio(TlsStream* stream) {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* const made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "buffers");
    BIO_meth_set_read_ex(made, [](BIO* bio, char* to, size_t room, size_t* size) {
      auto& input = static_cast<TlsStream*>(BIO_get_data(bio))->input_;
      *size = input.copy(to, room);
      input.remove_prefix(*size);
      BIO_clear_retry_flags(bio);
      if (*size == 0) BIO_set_retry_read(bio);
      return *size > 0 ? 1 : 0;
    });
    BIO_meth_set_write_ex(made, [](BIO* bio, const char* from, size_t size, size_t* written) {
      static_cast<TlsStream*>(BIO_get_data(bio))->wire_.append({from, size});
      *written = size;
      return 1;
    });
    BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) -> long {
      return command == BIO_CTRL_FLUSH ? 1 : 0;
    });
    return made;
  }();
  BIO* const bio = BIO_new(method);
  if (!bio) throw std::bad_alloc();
  BIO_set_data(bio, stream);
  BIO_set_init(bio, 1);
  return bio;
}

TlsStream::TlsStream(std::shared_ptr<const TlsContext> context)
    : context_(std::move(context)), ssl_(SSL_new(context_->impl_->context.get())) {
  if (!ssl_) throw std::bad_alloc();
  BIO* const bio = make_bio(this);
  SSL_set_bio(ssl_, bio, bio);
  SSL_set_accept_state(ssl_);
}

TlsStream::TlsStream(std::shared_ptr<const TlsContext> context, const std::string& server_name,
                     bool http2)
    : TlsStream(std::move(context)) {
  SSL_set_connect_state(ssl_);
  if (base::Ip::parse(server_name)) {
    X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl_), server_name.c_str());
  } else {
    SSL_set_tlsext_host_name(ssl_, server_name.c_str());
    SSL_set_hostflags(ssl_, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    SSL_set1_host(ssl_, server_name.c_str());
  }
  const std::string_view protocol = http2 ? "\x02h2" : "\x08http/1.1";
  SSL_set_alpn_protos(ssl_, reinterpret_cast<const unsigned char*>(protocol.data()),
                      static_cast<unsigned>(protocol.size()));
}

TlsStream::~TlsStream() {
  SSL_free(ssl_);
}

TlsStream::State TlsStream::decrypt(std::string_view& input, std::span<char> space,
                                    std::string_view& plain) {
  input_ = input;
  size_t filled = 0;
  State state = State::more;
  while (state == State::more && filled < space.size()) {
    size_t size = 0;
    const int result = SSL_read_ex(ssl_, space.data() + filled, space.size() - filled, &size);
    filled += size;
    if (result != 1) {
      state = explain(result);
    } else if (input_.empty() && SSL_has_pending(ssl_) == 0) {
      state = State::drained;
    }
  }
  if (!open_ && (filled > 0 || SSL_is_init_finished(ssl_) == 1)) note_open();
  input = std::exchange(input_, {});
  plain = {space.data(), filled};
  return state;
}

void TlsStream::note_open() {
  open_ = true;
  context_.reset();
  const X509* const certificate = SSL_get0_peer_certificate(ssl_);
  if (!certificate || SSL_is_server(ssl_) == 0) return;
  // This form escapes control characters, so it is safe in a header.
  const Owned<BIO, BIO_free_all> text(BIO_new(BIO_s_mem()));
  X509_NAME_print_ex(text.get(), X509_get_subject_name(certificate), 0, XN_FLAG_RFC2253);
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(text.get(), &bytes);
  client_subject_.assign(bytes, bytes + size);
}

TlsStream::State TlsStream::explain(int result) {
  const int error = SSL_get_error(ssl_, result);
  if (error == SSL_ERROR_WANT_READ) return State::drained;
  if (error == SSL_ERROR_ZERO_RETURN) return State::ended;
  const unsigned long code = ERR_peek_last_error();
  const char* const reason = ERR_GET_REASON(code) == SSL_R_CERTIFICATE_VERIFY_FAILED
                                 ? X509_verify_cert_error_string(SSL_get_verify_result(ssl_))
                                 : ERR_reason_error_string(code);
  failure_ = reason ? reason : "TLS failed";
  // SSL_get_error would blame the thread's next connection for what is left in the queue.
  ERR_clear_error();
  return State::failed;
}

void TlsStream::encrypt(std::string_view plain) {
  if (plain.empty()) return;
  wire_.reserve(plain.size() + plain.size() / 256 + 64);
  size_t written = 0;
  // Writing to memory fails only on a stream that has failed or ended, and the reader sees that.
  if (SSL_write_ex(ssl_, plain.data(), plain.size(), &written) != 1) ERR_clear_error();
}

void TlsStream::say_goodbye() {
  if ((SSL_get_shutdown(ssl_) & SSL_SENT_SHUTDOWN) == 0 && SSL_shutdown(ssl_) < 0) {
    ERR_clear_error();
  }
}

}  // namespace sidestep::net
