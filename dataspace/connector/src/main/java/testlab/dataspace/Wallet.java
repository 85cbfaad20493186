package testlab.dataspace;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.text.ParseException;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.regex.Pattern;
import org.eclipse.edc.spi.EdcException;
import org.eclipse.edc.spi.iam.TokenRepresentation;
import org.eclipse.edc.spi.result.Result;

/** One participant's key, made at start. Members find each other's public keys in a folder that they share. */
final class Wallet {
    private static final String DID_PREFIX = "did:example:";
    private static final Pattern DID = Pattern.compile(DID_PREFIX + "BPNL[0-9A-Z]{12}");
    private static final long TOKEN_SECONDS = 300;

    private final String did;
    private final Path members;
    private final ECKey key;

    Wallet(String did, Path members) {
        this.did = did;
        this.members = members;
        try {
            // The key's id is the DID, so whoever checks a signature learns who made it.
            key = new ECKeyGenerator(Curve.P_256).keyID(did).generate();
            Files.writeString(members.resolve(bpnOf(did)), publicJwk());
        } catch (JOSEException | IOException e) {
            throw new EdcException("Cannot publish the key of " + did + " in " + members, e);
        }
    }

    /** The DID of a participant, whom DSP 0.8 names by BPN and DSP 2025-1 by DID. */
    static String didOf(String participant) {
        return participant.startsWith("did:") ? participant : DID_PREFIX + participant;
    }

    static String bpnOf(String did) {
        return did.substring(DID_PREFIX.length());
    }

    String did() {
        return did;
    }

    String privateJwk() {
        return key.toJSONString();
    }

    String publicJwk() {
        return key.toPublicJWK().toJSONString();
    }

    Result<TokenRepresentation> sign(Map<String, Object> claims) {
        var now = Instant.now();
        var payload = new JWTClaimsSet.Builder();
        claims.forEach(payload::claim);
        payload.issuer(did).subject(did);
        payload.issueTime(Date.from(now)).expirationTime(Date.from(now.plusSeconds(TOKEN_SECONDS)));
        var token = new SignedJWT(new JWSHeader.Builder(JWSAlgorithm.ES256).keyID(did).build(), payload.build());
        try {
            token.sign(new ECDSASigner(key));
        } catch (JOSEException e) {
            return Result.failure("Cannot sign a token: " + e.getMessage());
        }
        return Result.success(TokenRepresentation.Builder.newInstance().token(token.serialize()).build());
    }

    Result<PublicKey> publicKeyOf(String member) {
        if (member == null || !DID.matcher(member).matches()) {
            return Result.failure(member + " is no DID of this dataspace");
        }
        try {
            return Result.success(ECKey.parse(Files.readString(members.resolve(bpnOf(member)))).toPublicKey());
        } catch (IOException | ParseException | JOSEException e) {
            return Result.failure(member + " has published no key: " + e.getMessage());
        }
    }
}
