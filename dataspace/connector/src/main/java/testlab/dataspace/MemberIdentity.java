package testlab.dataspace;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.crypto.ECDSAVerifier;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.BadJWTException;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import java.security.interfaces.ECPublicKey;
import java.text.ParseException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.eclipse.edc.iam.verifiablecredentials.spi.model.CredentialSubject;
import org.eclipse.edc.iam.verifiablecredentials.spi.model.Issuer;
import org.eclipse.edc.iam.verifiablecredentials.spi.model.VerifiableCredential;
import org.eclipse.edc.spi.iam.ClaimToken;
import org.eclipse.edc.spi.iam.IdentityService;
import org.eclipse.edc.spi.iam.TokenParameters;
import org.eclipse.edc.spi.iam.TokenRepresentation;
import org.eclipse.edc.spi.iam.VerificationContext;
import org.eclipse.edc.spi.result.Result;

/**
 * Takes whoever signs with a published key for a member, who holds the credentials that Catena-X policies ask for.
 * Each method has two forms, as saturn's interface adds a participant context to jupiter's.
 */
record MemberIdentity(Wallet wallet) implements IdentityService {
    private static final String CREDENTIALS = "https://w3id.org/catenax/credentials/";

    public Result<TokenRepresentation> obtainClientCredentials(String participant, TokenParameters parameters) {
        return obtainClientCredentials(parameters);
    }

    public Result<TokenRepresentation> obtainClientCredentials(TokenParameters parameters) {
        return wallet.sign(parameters.getClaims());
    }

    public Result<ClaimToken> verifyJwtToken(String participant, TokenRepresentation token, VerificationContext scope) {
        return verifyJwtToken(token, scope);
    }

    public Result<ClaimToken> verifyJwtToken(TokenRepresentation token, VerificationContext context) {
        try {
            var jwt = SignedJWT.parse(token.getToken().replaceFirst("^Bearer ", ""));
            var sender = jwt.getHeader().getKeyID();
            var key = wallet.publicKeyOf(sender);
            if (key.failed()) {
                return key.mapFailure();
            }
            if (!jwt.verify(new ECDSAVerifier((ECPublicKey) key.getContent()))) {
                return Result.failure("The token was not signed by " + sender);
            }
            var issuer = new JWTClaimsSet.Builder().issuer(sender).build();
            new DefaultJWTClaimsVerifier<>(wallet.did(), issuer, Set.of("exp")).verify(jwt.getJWTClaimsSet(), null);
            return Result.success(claimsOf(sender));
        } catch (ParseException | JOSEException | BadJWTException e) {
            return Result.failure("The token is refused: " + e.getMessage());
        }
    }

    private static ClaimToken claimsOf(String did) {
        var credentials = List.of(credential(did, "Membership"), credential(did, "DataExchangeGovernance"));
        return ClaimToken.Builder.newInstance().claim("bpn", Wallet.bpnOf(did)).claim("vc", credentials).build();
    }

    private static VerifiableCredential credential(String did, String kind) {
        var subject = CredentialSubject.Builder.newInstance()
                .id(did)
                .claim(CREDENTIALS + "holderIdentifier", Wallet.bpnOf(did))
                .claim(CREDENTIALS + "contractVersion", "1.0")
                .build();
        VerifiableCredential.Builder<?, ?> credential = VerifiableCredential.Builder.newInstance();
        return credential
                .type(CREDENTIALS + kind + "Credential")
                .issuer(new Issuer(Wallet.didOf("issuer")))
                .issuanceDate(Instant.now())
                .credentialSubject(subject)
                .build();
    }
}
